"""The proof that the playground and the editor are timed on."""

EDITED_REASON = " by inclusion_exclusion 44, prior8, QU1"  # of line 45


def textbook_proof(digits=""):
    """Ten medical tests in five lines each, all with steps left unsaid. The digits lengthen a bound in line 45."""
    premises, lines = [], []
    for test in range(10):
        d, t, first = f"D{test}", f"T{test}", 5 * test + 1
        prior, sens, fpr = f"prior{test}", f"sens{test}", f"fpr{test}"
        premises += [f"{prior}: P({d}) = 0.1", f"{sens}: P({t} | {d}) = 0.8", f"{fpr}: P({t} | ~{d}) = 0.2"]
        lines += [
            f"P(~{d}) = 0.9 by complement {prior}",
            f"P({t}) = 0.8*0.1 + 0.2*0.9 = 0.26 by total_probability {first}, {prior}, {sens}, {fpr}",
            f"P({d} | {t}) = 0.08/0.26 = 4/13 by bayes {first + 1}, {prior}, {sens}",
            f"P({d} & {t}) <= P({t}) = 0.26 by QU3, QU1, {first + 1}",
            f"P({d} or {t}) <= 0.4{digits if test == 8 else ''} by inclusion_exclusion {first + 3}, {prior}, QU1",
        ]
    return "\n".join(
        [
            'import "conditional.cil"',
            "theorem fifty",
            *(f"  assume {premise}" for premise in premises),
            "  show P(D9 or T9) <= 0.4",
            "proof",
            *(f"  {label}. {line}" for label, line in enumerate(lines, 1)),
            "qed",
        ]
    )
