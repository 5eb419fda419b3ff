"""Do the annotators agree?"""
