"""The interactive grounding game: a matcher finds a director's targets among look-alikes."""
