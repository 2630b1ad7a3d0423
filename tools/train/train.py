#!/usr/bin/env python3
"""Train the local verdict's model, and print its figures, cross-validated by repository owner.

    train.py PROMPTS.jsonl [--dry-run]

Each row has prompt, last_reply, source (owner/repository), tier, complaint, follow_up, question and risks.
Features, verdicts and models come from the library itself, through core/examples/features.rs. Needs scikit-learn.
"""

import argparse
import json
import math
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax
from sklearn.feature_extraction import DictVectorizer

Row = dict[str, Any]
Floats = NDArray[np.float64]
Weights = dict[str, NDArray[np.int64]]

ROOT = Path(__file__).resolve().parents[2]
WEIGHTS = ROOT / "core/data/model/weights.tsv"
WRITTEN = Path(__file__).with_name("written.tsv")
OUTPUTS = ("quick", "everyday", "large", "complaint", "follow_up")
UNIT = 256
# A feature that fewer owners use is a project's name or a person's habit.
MIN_OWNERS = 2
# How far the weights of each kind of feature may stray from zero. Kinds that overlap are held back more.
SPREADS = {"bias": 5.0, "word": 1.9, "pair": 1.9, "tag": 1.3, "form": 0.6, "work": 0.6, "opens": 0.6, "pasted": 0.6}
# The directions in which a feature may move the logits. Tiers are ordered, so it mostly trades quick against large.
TIER_AXES = np.array([[-0.21, 0.0, 0.21], [-0.07, 0.14, -0.07]])
FLAG_AXES = np.array([[0.0, 0.4]])
# Written rows are clean, and each counts for more than a real one.
WRITTEN_WEIGHT = 1.2


def library(rows: list[Row]) -> list[Row]:
    """The library's features, verdict and model for each row."""
    command = ["cargo", "run", "--quiet", "--package", "tierwise", "--example", "features"]
    lines = "".join(
        json.dumps({key: row.get(key) for key in ("prompt", "last_reply", "scores")}) + "\n" for row in rows
    )
    done = subprocess.run(command, cwd=ROOT, input=lines.encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def written() -> list[Row]:
    """The model-labelled prompts beside this file. They are trained on and never scored."""
    rows = []
    for line in WRITTEN.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            label, prompt, *reply = line.split("\t")
            flags = {"complaint": "c" in label, "follow_up": "f" in label}
            rows.append({"prompt": prompt, "last_reply": "".join(reply) or None, "tier": int(label[0]), **flags})
    return rows


def add_features(rows: list[Row]) -> None:
    for row, answer in zip(rows, library(rows), strict=True):
        row["owner"] = row.get("source", "").split("/")[0]
        row["features"] = Counter()
        for name, value in answer["features"]:
            row["features"][name] += value / UNIT


def fit(matrix: csr_matrix, labels: list[Any], counts: Floats, axes: Floats) -> Floats:
    """Logistic regression whose weights move along `axes`, with a standard normal prior on each."""
    targets = counts[:, None] * [[label == outcome for outcome in range(axes.shape[1])] for label in labels]

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(matrix @ flat.reshape(-1, len(axes)) @ axes, axis=1)
        errors = np.exp(logs) * targets.sum(axis=1, keepdims=True) - targets
        return flat @ flat / 2 - (targets * logs).sum(), flat + (matrix.T @ (errors @ axes.T)).ravel()

    best = minimize(loss, np.zeros(matrix.shape[1] * len(axes)), jac=True, method="L-BFGS-B", tol=1e-7)
    weights: Floats = best.x.reshape(-1, len(axes)) @ axes
    return weights


def importance(rows: list[Row]) -> Floats:
    """How much each row counts. A prompt that one owner repeats says less each time."""
    # A template is known by its opening, and a short answer by what it answers.
    keys = [(row["owner"], row["prompt"].lower()[:40], len(row["prompt"]) < 20 and row["last_reply"]) for row in rows]
    repeats = Counter(keys)
    return np.array([repeats[key] ** -0.5 if key[0] else WRITTEN_WEIGHT for key in keys])


def train(rows: list[Row]) -> Weights:
    owners = defaultdict(set)
    for number, row in enumerate(rows):
        for name in row["features"]:
            owners[name].add(row["owner"] or number)
    spreads = {name: SPREADS.get(name.split()[0], 1.0) for name, users in owners.items() if len(users) >= MIN_OWNERS}
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: value * spreads[name] for name, value in row["features"].items() if name in spreads} for row in rows
    )
    counts = importance(rows)
    tiers = fit(matrix, [None if row["tier"] is None else min(row["tier"], 2) for row in rows], counts, TIER_AXES)
    flags = [fit(matrix, [row[flag] for row in rows], counts, FLAG_AXES)[:, 1] for flag in OUTPUTS[3:]]
    return {
        name: np.rint(weights * spreads[name] * UNIT / math.log(2)).astype(np.int64)
        for name, weights in zip(vectorizer.feature_names_, np.column_stack([tiers, *flags]), strict=True)
    }


def cross_validate(real: list[Row], extra: list[Row]) -> None:
    """Give each real row the verdict and the route of weights that never saw its owner."""
    for owner in sorted({row["owner"] for row in real}):
        weights = train([row for row in real if row["owner"] != owner] + extra)
        for row in real:
            if row["owner"] == owner:
                terms = (weights[name] * value for name, value in row["features"].items() if name in weights)
                row["scores"] = [int(score) for score in sum(terms, np.zeros(len(OUTPUTS)))]
    for row, answer in zip(real, library(real), strict=True):
        row["verdict"] = answer["verdict"]
        row["model"] = answer["model"]


def report(real: list[Row]) -> None:
    def share(name: str, rows: list[Row], test: Callable[[Row], bool]) -> None:
        print(f"{name:28}{100 * sum(map(test, rows)) / max(len(rows), 1):5.1f}% of {len(rows)}")

    def on(rung: str) -> Callable[[Row], bool]:
        return lambda row: row["model"] == rung

    def is_right(row: Row) -> bool:
        return bool(min(row["tier"], 2) == min(int(row["verdict"]["tier"][1]), 2))

    rows = [row for row in real if row["tier"] is not None]
    safe, risky = [row for row in rows if not row["risks"]], [row for row in rows if row["risks"]]
    share("quick to Haiku", [row for row in safe if row["tier"] == 0], on("haiku"))
    share("large changes to Haiku", [row for row in rows if row["tier"] >= 2 and not row["question"]], on("haiku"))
    share("ordinary to Opus", [row for row in safe if row["tier"] <= 2], on("opus"))
    share("risk flagged", risky, lambda row: row["verdict"]["risk"] != "none")
    share("risk to Haiku", risky, on("haiku"))
    share("no risk, yet flagged", safe, lambda row: row["verdict"]["risk"] != "none")
    share("tier right (0, 1, 2+)", rows, is_right)
    share("sure", rows, lambda row: row["verdict"]["sure"])
    share("tier right when sure", [row for row in rows if row["verdict"]["sure"]], is_right)
    share("complaints found", [row for row in real if row["complaint"]], lambda row: row["verdict"]["complaint"])
    share("complaints right", [row for row in real if row["verdict"]["complaint"]], lambda row: row["complaint"])
    share(
        "follow-ups as new tasks", [r for r in real if r["follow_up"]], lambda r: r["verdict"]["stance"] == "new_task"
    )


def save(weights: Weights) -> None:
    lines = ["# Written by tools/train/train.py. Logits to base 2, in 256ths.", "\t".join(("# feature", *OUTPUTS))]
    lines += ["\t".join((name, *map(str, row))) for name, row in sorted(weights.items())]
    WEIGHTS.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--dry-run", action="store_true", help="print the figures and keep the present weights")
    arguments = parser.parse_args()
    with arguments.prompts.open(encoding="utf-8-sig") as lines:
        real = [json.loads(line) for line in lines if line.strip()]
    extra = written()
    add_features(real + extra)
    cross_validate(real, extra)
    report(real)
    if not arguments.dry_run:
        save(train(real + extra))


if __name__ == "__main__":
    main()
