"""From a model to a decision: explanations, scenarios, rankings and repair plans."""
