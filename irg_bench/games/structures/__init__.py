"""A Programmer talks a Robot into building a structure that the Robot never sees."""
