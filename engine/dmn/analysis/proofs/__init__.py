"""Answers "are there valid facts for which this claim is true?" about one model, or about a pair.

    with Prover(model, seconds=5) as prover:                     # `seconds` is for all questions together
        answer = prover.find(Matches("table", "R1") & Matches("table", "R2"))
        answer = prover.find(NoMatch("table") & Condition("amount > 5"), fixed={"reason": "damaged"})
        answer = prover.find(~Gives(result, held), fixed=others, near={"amount": 240})

    with Prover(old, new) as prover:                             # a claim's `side` is 0 for old, and 1 for new
        answer = prover.find(Differs() & Fires("table", "R1", side=1))

    with Prover(model, model) as prover:                         # can `amount` alone change the outcome?
        answer = prover.find(Differs(), fixed=known, apart=["amount"])

`answer.status` is `found`, with an `example` that the real evaluator has confirmed; `none`, which is a proof; or
`unknown`, with a `reason` and, if some cell is to blame, its `place`. `claims` lists what can be asked, and
claims combine with `&`, `|`, `~`, `AllOf` and `AnyOf`. `prove_guarantees` is built on this.

z3 runs in a child process, under a limit of time and of memory. Only `solver` imports it, and only the child imports
`solver`. The first question pays for starting the child and for translating the model; later ones take milliseconds.
docs/proving.md says what a proof covers.
"""
