"""Classic problems of polynomial probability: premises joined by `;`, a goal, and whether it follows."""

from itertools import combinations, product


def _factorising(letters, most):
    groups = [group for size in range(2, most + 1) for group in combinations(letters, size)]
    return "; ".join(map(_factorises, groups))


def _factorises(letters):
    return f"P({' & '.join(letters)}) = {'*'.join(f'P({letter})' for letter in letters)}"


def _positive(*choices):
    return "; ".join(f"P({' & '.join(atom)}) > 0" for atom in product(*choices))


_CHAIN = "P(B | A) > P(B); P(C | B) > P(C)"
_BOTH_WAYS = "I(X, Y | {0}); I(X, {0} | Y)"
_X, _Y = ("X", "~X"), ("Y", "~Y")

# V has three values, and every other name is a letter.
PROBLEMS = {
    "bayes": ("", "P(H | E) = P(E | H)*P(H)/P(E)", True),
    "bayes, expanded": ("", "P(H | E) = P(E | H)*P(H)/(P(E | H)*P(H) + P(E | ~H)*P(~H))", True),
    "bayes, odds": ("P(H & E) > 0; P(~H & E) > 0", "P(H|E)/P(~H|E) = (P(E|H)/P(E|~H))*(P(H)/P(~H))", True),
    "material conditional": ("", "P(X -> Y) >= P(Y | X)", True),
    "pairwise independence": (_factorising("XYZ", 2), _factorises("XYZ"), False),
    "three-wise independence": (_factorising("XYZU", 3), _factorises("XYZU"), False),
    "confirmation chain": (_CHAIN, "P(C | A) > P(C)", False),
    "screened chain": (f"{_CHAIN}; P(C | A & B) = P(C | B); P(C | A & ~B) = P(C | ~B)", "P(C | A) > P(C)", True),
    "relevance to a conjunction": ("P(B | A) > P(B); P(C | A) > P(C)", "P(B & C | A) > P(B & C)", False),
    "irrational model": ("P(C | B) = P(C or B); P(B & C) = P(~B & C); P(C) = P(~C)", "false", False),
    "difference measure": ("P(H | E) >= P(H | F)", "P(H | E) - P(H | ~E) >= P(H | F) - P(H | ~F)", False),
    "weak transitivity": ("I(X, Y); I(X, Y | Z)", "I(X, Z) or I(Y, Z)", True),
    "weak transitivity, three values": ("I(X, Y); I(X, Y | V)", "I(X, V) or I(Y, V)", False),
    "intersection": (_BOTH_WAYS.format("Z"), "I(X, {Y, Z})", False),
    "positive intersection": (f"{_BOTH_WAYS.format('Z')}; {_positive(_X, _Y, ('Z', '~Z'))}", "I(X, {Y, Z})", True),
    "positive intersection, three values": (
        f"{_BOTH_WAYS.format('V')}; {_positive(_X, _Y, ('V=0', 'V=1', 'V=2'))}",
        "I(X, {Y, V})",
        True,
    ),
    "common cause": ("P(A | C) > P(A | ~C); P(B | C) > P(B | ~C); I(A, B | C)", "P(A & B) > P(A)*P(B)", True),
    "likelihood ratio": ("P(H | E) > P(H); P(E & ~H) > 0", "P(E | H)/P(E | ~H) > 1", True),
    "largest covariance": ("", "P(A & B) - P(A)*P(B) <= 1/4", True),
    "deterministic": ("I(A, A)", "P(A) = 0 or P(A) = 1", True),
}
