"""Train the two example models and write their predictions beside this file."""

import csv
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

HERE = Path(__file__).parent
MODELS = {
    "words": make_pipeline(CountVectorizer(), MultinomialNB()),
    "chars": make_pipeline(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)), LogisticRegression(C=10)
    ),
}


def read(name):
    with open(HERE / name, newline="") as file:
        return list(csv.DictReader(file))


def predict(model):
    train, test = read("train.csv"), read("gold.csv")
    model.fit([row["text"] for row in train], [row["label"] for row in train])
    labels = model.predict([row["text"] for row in test])
    rows = (f"{row['id']},{label}\n" for row, label in zip(test, labels, strict=True))
    return "id,prediction\n" + "".join(rows)


if __name__ == "__main__":
    for name, model in MODELS.items():
        (HERE / f"{name}.csv").write_text(predict(model))
