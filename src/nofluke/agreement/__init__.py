"""Agreement between annotators, one label from many, and rankings from judgements."""
