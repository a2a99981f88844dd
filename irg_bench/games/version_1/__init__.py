"""How version 1 of the rules read replies, by guessing at English. Frozen: nothing plays by it.

An archive holds raw replies alone, so one of version 1 can be replayed and scored in no other way.
"""
