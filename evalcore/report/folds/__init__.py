"""Does the split change the story?"""
