version: 1
title: Every write of a postal district is passed on and stored clean
verifies: [write.online, write.read-back, safe.no-lost-write]
steps:
  - login: bwb
  - include: ../_every-bwb-resource.yaml
