"""Learning action models and HTN methods from plans.

1. Effects are one weighted MaxSAT problem for each predicate (`actions`). Replaying them completes
   the states. With noise, sightings vote.
2. Recorded decompositions are generalised, and parse the plans. For what is left, decompositions
   are proposed along causal links, and the briefest description wins (`decomposition`).
3. Plans with only their top-level tasks get subgoals, loops or scripts instead (`flat`).
4. A precondition held at every use, and has a reason (`preconditions`) or rules out too much to be
   an accident (`guards`).
5. Planning tests the model. Failures add methods or preconditions, and choose among the
   `candidates` (`trials`).
"""
