"""What did you bring, and was it read correctly?"""
