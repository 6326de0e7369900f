"""The parts of a comparison's report, which its short form and its page share."""
