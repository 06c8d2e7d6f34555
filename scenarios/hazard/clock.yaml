version: 1
title: The notebook's clock does not move forward between two saves
verifies: [hazard.clock]
cases:
  - { name: set-back, by: 1h }
  - { name: equal, by: 2s } # the two seconds that the steps take
steps:
  - login: uwb
  - network: offline
  - save: { resource: urnenwahlvorbereitung, level: request }
  - set-clock-back: $by
  - save: { resource: ereignisse, level: request }
  - network: online
  - wait: 1m
