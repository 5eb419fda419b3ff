"""Which label counts as right?"""
