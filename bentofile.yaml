# For `bentoml serve` and `bentoml build`. The service brings its own code, packages and champions.
service: service.entry:service
# Without this list, BentoML would pack the whole workspace, with your data and your history.
include: []
python:
  packages: []  # further packages, if your plugins need any
