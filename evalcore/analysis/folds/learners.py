"""The built-in learners, as scikit-learn pipelines for texts and for tokens.

A pipeline's first step only hashes: it learns nothing, so it may run once for all folds. The solvers draw no random
numbers, so folds can share a process and still repeat exactly.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.decomposition import TruncatedSVD
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.utils import get_tags
from threadpoolctl import ThreadpoolController

from evalcore.arrays import Ints

Texts = NDArray[np.object_]
WORD = 2
"""The column of a window that holds the token itself."""
_HASHES = 1 << 20


def windows(words: Any, sentence: Any) -> Texts:
    """What a tagger takes: a row for each token, with two words either side; empty beyond its sentence."""
    words, sentence = np.asarray(words, dtype=object), np.asarray(sentence)
    wanted = np.arange(len(words))[:, None] + np.arange(-WORD, WORD + 1)
    near = np.clip(wanted, 0, len(words) - 1)
    return np.where((near == wanted) & (sentence[near] == sentence[:, None]), words[near], "")


def tagger(name: str) -> Pipeline:
    """`majority`, `bayes` or `linear` for tokens: `tagger("linear").fit(windows(words, sentence), tags)`."""
    if name == "majority":
        return make_pipeline(FunctionTransformer(_own_word), CommonestTag())
    last = MultinomialNB(alpha=0.05) if name == "bayes" else OneThreadSVC(C=0.1, dual=False, tol=1e-2)
    return make_pipeline(FunctionTransformer(token_features), SeenFeatures(), last)


def text_classifier(name: str) -> Pipeline:
    """`majority`, `bayes` or `linear` for a sequence of texts."""
    if name == "majority":
        return make_pipeline(FunctionTransformer(), DummyClassifier(strategy="most_frequent"))
    pieces = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), alternate_sign=False, norm=None)
    last = ComplementNB(alpha=0.3) if name == "bayes" else OneThreadSVC(C=1.0, dual=False, tol=1e-3)
    return make_pipeline(make_union(word_counter(2), pieces), SeenFeatures(), TfidfTransformer(sublinear_tf=True), last)


def adapted(estimator: Any, *, tokens: bool, seed: int) -> Pipeline:
    """Any scikit-learn classifier as a pipeline on texts or windows, whose first step learns nothing.

    One that reads text gets each text, or each token's word. One that reads dictionaries gets the words of each
    window. Any other gets the built-in features, reduced to at most 100 if it cannot take sparse ones.
    """
    estimator = clone(estimator)
    settings = estimator.get_params()
    estimator.set_params(
        **{name: seed for name in settings if name.endswith("random_state") and settings[name] is None}
    )
    inputs = _inputs_of(estimator)
    if tokens and any(kind.dict for kind in inputs):
        return make_pipeline(FunctionTransformer(_named_words), estimator)
    if any(kind.string and not kind.two_d_array for kind in inputs) or _fits_text(estimator):
        return make_pipeline(FunctionTransformer(_own_word if tokens else None), estimator)
    features = [step for _, step in (tagger if tokens else text_classifier)("linear").steps[:-1]]
    if not all(kind.sparse for kind in inputs):
        features.append(FewDenseFeatures(random_state=seed))
    return make_pipeline(*features, estimator)


def _inputs_of(estimator: Any) -> list[Any]:
    """What the estimator, and each one inside it, says that it takes."""
    inputs = []
    for part in (estimator, *estimator.get_params().values()):
        if isinstance(part, BaseEstimator):
            inputs.append(get_tags(part).input_tags)
    return inputs


def _fits_text(estimator: Any) -> bool:
    """An estimator with its own steps may read text without saying so."""
    texts = np.array([f"{word} text number {at}" for at in range(15) for word in ("first", "second")], dtype=object)
    try:
        clone(estimator).fit(texts, np.array(["a", "b"] * 15))
    except (ValueError, TypeError, IndexError, AttributeError):
        return False
    return True


def _named_words(rows: Texts) -> list[dict[str, str]]:
    return [dict(zip(("-2", "-1", "word", "+1", "+2"), row, strict=True)) for row in rows]


def word_counter(longest: int = 1) -> HashingVectorizer:
    """Counts each text's lower-cased words, and runs of up to `longest` words."""
    return HashingVectorizer(token_pattern=r"\w+", ngram_range=(1, longest), alternate_sign=False, norm=None)


def token_features(rows: Texts) -> sparse.csr_matrix:
    """Twenty hashed features of each window: the word, its shape and affixes, and its neighbours."""
    codes, words = pd.factorize(rows.ravel())
    codes = codes.reshape(rows.shape)
    hasher = FeatureHasher(_HASHES, input_type="string", alternate_sign=False)
    total = hasher.transform(map(_of_word, words))[codes[:, WORD]]
    for offset in (-2, -1, 1, 2):
        total += hasher.transform(_of_neighbour(word, offset) for word in words)[codes[:, WORD + offset]]
    return total


def _of_word(word: str) -> list[str]:
    lower = word.lower()
    suffixes = (f"suffix{size} {lower[-size:]}" for size in (1, 2, 3, 4))
    prefixes = (f"prefix{size} {lower[:size]}" for size in (1, 2, 3))
    return [
        f"word {word}",
        f"lower {lower}",
        f"shape {_shape(word)}",
        f"capital {word[:1].isupper()}",
        *suffixes,
        *prefixes,
    ]


def _of_neighbour(word: str, offset: int) -> list[str]:
    lower = word.lower()
    if abs(offset) > 1:
        return [f"{offset} lower {lower}"]
    return [f"{offset} lower {lower}", f"{offset} suffix {lower[-3:]}", f"{offset} shape {_shape(word)}"]


def _shape(word: str) -> str:
    """`Foo.bar2` as `Xx.xd`."""
    kinds = "".join("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", kinds)


def _own_word(rows: Texts) -> Texts:
    return rows[:, WORD]


class _OneBlasThread:
    """The limit holds for the whole process, so the first fit to start sets it and the last to end lifts it."""

    def __init__(self) -> None:
        self.lock, self.limit, self.users, self.pools = threading.Lock(), ExitStack(), 0, ThreadpoolController()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self.lock:
            if not self.users:
                self.limit.enter_context(self.pools.limit(limits=1, user_api="blas"))
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if not self.users:
                    self.limit.close()


_ONE_BLAS_THREAD = _OneBlasThread()


class OneThreadSVC(LinearSVC):  # type: ignore[misc]
    """With threads in its many small vector operations, parallel fits are several times slower, and their rounding
    depends on the number of cores."""

    def fit(self, features: sparse.csr_matrix, labels: Any) -> Any:
        with _ONE_BLAS_THREAD.held():
            return super().fit(features, labels)


class SeenFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the hashed features that occur in training, which makes them a vocabulary learned from it alone."""

    def fit(self, features: sparse.csr_matrix, _labels: Any = None) -> Self:
        seen = np.zeros(features.shape[1], dtype=bool)
        seen[features.indices] = seen[0] = True
        self.seen_ = np.flatnonzero(seen)
        return self

    def transform(self, features: sparse.csr_matrix) -> sparse.csr_matrix:
        return features[:, self.seen_]


class FewDenseFeatures(TruncatedSVD):  # type: ignore[misc]
    """The 100 leading singular vectors, or as many as the training data has."""

    def fit_transform(self, features: sparse.csr_matrix, _labels: Any = None) -> Any:
        self.n_components = min(100, *features.shape)
        return super().fit_transform(features)


class CommonestTag(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each word its commonest tag in training; an unknown word, and a tie, go to the commonest tag overall."""

    def fit(self, words: Texts, tags: Any) -> Self:
        self.classes_, tag = np.unique(tags, return_inverse=True)
        word, known = pd.factorize(words)
        counts = sparse.csr_array((np.ones(len(tag)), (word, tag)))
        overall = np.bincount(tag)
        counts.data += overall[counts.indices] / (len(tag) + 1)
        self.words_ = pd.Index(known)
        self.tags_: Ints = np.append(counts.argmax(axis=1), overall.argmax())
        return self

    def predict(self, words: Texts) -> Any:
        return self.classes_[self.tags_[self.words_.get_indexer(words)]]
