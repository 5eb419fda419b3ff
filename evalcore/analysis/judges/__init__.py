"""Can this model stand in for people, and what is the true rate?"""
