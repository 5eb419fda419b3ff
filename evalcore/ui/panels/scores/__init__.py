"""How good is each model, class by class and on average?"""
