"""An event as readers will see it: quoted, written by a model, or translated."""
