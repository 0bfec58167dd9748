"""`make eval`: the applications on a real model. See docs/eval.md."""
