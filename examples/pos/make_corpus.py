"""Simulate the tagged corpus from a small grammar, split it, and annotate the test set again."""

import random
import tomllib
from pathlib import Path

import nofluke

HERE = Path(__file__).parent
SENTENCES = 1_500
WORDS = {k: v.split() for k, v in tomllib.loads((HERE / "lexicon.toml").read_text()).items()}
# What a careless annotator takes each tag for.
SLIPS = {"ADJ": "NOUN", "NOUN": "PROPN", "ADV": "ADJ", "ADP": "SCONJ", "AUX": "VERB"}
SLIPS |= {"PROPN": "NOUN", "SCONJ": "ADP", "PART": "ADP", "DET": "PRON", "VERB": "ADJ"}
rng = random.Random(1)


def chance(p):
    return rng.random() < p


def pick(*lists):
    """A word from one of the lists, by Zipf's law."""
    words = WORDS[rng.choice(lists)]
    return rng.choices(words, [1 / (rank + 3) for rank in range(len(words))])[0]


def one_of(words, tag):
    return [(rng.choice(words.split()), tag)]


def inflect(word, ending):
    if word[-1] == "y" and word[-2] not in "aeiou" and ending in ("s", "ed"):
        return word[:-1] + {"s": "ies", "ed": "ied"}[ending]
    if ending == "s":
        return word + ("es" if word.endswith(("s", "sh", "ch")) else "s")
    if word == "free":
        return "freed" if ending == "ed" else word + ending
    if ending and word in ("plan", "map"):
        return word + word[-1] + ending
    return word.removesuffix("e") + ending if ending else word


def verb(ending, tag="VERB"):
    return [(inflect(pick("verbs", "verbs", "both", "both", "both", "states"), ending), tag)]


def adjective():
    if chance(0.15):
        return verb(rng.choice(["ed", "ing"]), "ADJ")
    return [(pick("adjectives", "adjectives", "adjectives", "states"), "ADJ")]


def name():
    return [(rng.choice(WORDS["name_starts"]) + rng.choice(WORDS["name_ends"]), "PROPN")]


def noun_phrase(plural, depth=0):
    if not plural and chance(0.2):
        return name()
    if plural and chance(0.2):
        start = [(pick("numbers") if chance(0.5) else str(rng.randint(2, 400)), "NUM")]
    elif plural:
        start = [] if chance(0.45) else one_of("the the the some these those", "DET")
    else:
        start = one_of("the the the the a a this that each", "DET")
    if start and chance(0.12):
        start = one_of("her his our their", "PRON") if chance(0.7) else [*name(), ("'s", "PART")]
    middle = adjective() if chance(0.35) else []
    if chance(0.15):
        middle.append((pick("nouns", "both"), "NOUN"))
    noun = pick("nouns", "nouns", "both")
    noun = ("children" if noun == "child" else inflect(noun, "s")) if plural else noun
    words = [*start, *middle, (noun, "NOUN")]
    if words[0][0] == "a" and words[1][0][0] in "aeiou":
        words[0] = ("an", "DET")
    return words + (place(depth + 1) if not depth and chance(0.12) else [])


def place(depth=0):
    return [(pick("prepositions"), "ADP"), *noun_phrase(chance(0.3), depth)]


def thing():
    return one_of("it them her us this that", "PRON") if chance(0.12) else noun_phrase(chance(0.4))


def predicate(plural, depth):
    be = one_of("are were" if plural else "is was", "AUX")
    kind = rng.random()
    if kind < 0.14:
        return be + (one_of("very quite rather too", "ADV") if chance(0.3) else []) + adjective()
    if kind < 0.22:
        return be + verb("ed") + (place() if chance(0.6) else [])
    if kind < 0.28 and not depth:
        said = one_of("said thought knew heard", "VERB")
        return said + ([("that", "SCONJ")] if chance(0.7) else []) + clause(1)
    if kind < 0.36:
        head = be + verb("ing")
    elif kind < 0.48:
        head = one_of("will can must should did", "AUX")
        head += ([("not", "PART")] if chance(0.3) else []) + verb("")
    elif kind < 0.54:
        head = [("have" if plural else "has", "AUX"), *(verb("ed"))]
    elif kind < 0.62:
        head = [*one_of("wanted tried hoped had", "VERB"), ("to", "PART"), *verb("")]
    elif kind < 0.67:
        head = one_of("have like" if plural else "has likes", "VERB")
    else:
        head = [(pick("adverbs"), "ADV")] if chance(0.15) else []
        head += verb("ed" if chance(0.45) else "" if plural else "s")
    tail = place() if chance(0.3) else [(pick("adverbs"), "ADV")] if chance(0.25) else []
    return head + thing() + tail


def clause(depth=0):
    plural = chance(0.45)
    pronoun = one_of("we they you" if plural else "she he it that", "PRON")
    return (pronoun if chance(0.25) else noun_phrase(plural)) + predicate(plural, depth)


def sentence():
    words = verb("") + thing() + place() if chance(0.07) else clause()
    if chance(0.12):
        words += one_of("because while after before if", "SCONJ") + clause(1)
    elif chance(0.12):
        words += [(",", "PUNCT"), *one_of("and but", "CCONJ"), *clause(1)]
    (first, tag), *rest = words
    return [(first[0].upper() + first[1:], tag), *rest, (".", "PUNCT")]


def annotated(words):
    return [(word, SLIPS.get(tag, tag) if chance(0.01) else tag) for word, tag in words]


def write(path, sentences):
    path.write_text("".join("".join(f"{w}\t{t}\n" for w, t in s) + "\n" for s in sentences))


if __name__ == "__main__":
    truth = [sentence() for _ in range(SENTENCES)]
    write(HERE / "corpus.conll", map(annotated, truth))
    made = nofluke.split(HERE / "corpus.conll", into=HERE, ratios="60:20:20", overwrite=True)
    (HERE / "split.json").unlink()
    write(HERE / "test-second.conll", [annotated(truth[n - 1]) for n in made.parts[-1].items])
