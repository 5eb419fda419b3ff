"""Where does a model fail, and should a candidate replace a baseline?"""
