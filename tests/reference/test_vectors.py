from exactgam import load
from exactgam.reference import solve
from exactgam.values.json_text import jsonable


def test_every_claim_of_the_gaussian_vectors_is_met_exactly(vectors):
    problems = {path.name: load(path) for path in vectors.glob("*.json")}
    gaussian = {name: p for name, p in problems.items() if p.family == "gaussian"}
    assert len(gaussian) == 15
    for name, problem in gaussian.items():
        result = solve(problem)
        for key, claim in problem.claims.items():
            assert jsonable(getattr(result, key)) == claim, (name, key)
