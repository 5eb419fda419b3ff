"""Which model is better?"""
