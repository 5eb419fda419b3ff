"""Is it the boundaries, the types, or what was missed and made up?"""
