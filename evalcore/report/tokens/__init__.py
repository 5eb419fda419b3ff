"""Is it the tokenizer, the tagset or the tagger?"""
