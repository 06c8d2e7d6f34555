version: 1
title: Every write of a ballot-box district is passed on and stored clean
verifies: [write.online, write.read-back, safe.no-lost-write]
steps:
  - login: uwb
  - include: ../_every-uwb-resource.yaml
