version: 1
title: Logging out keeps the clean entries too
verifies: [logout.keeps, init.same-user]
steps:
  - login: uwb
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - logout
  - wait: 15s
  - expect: { stored: [eroeffnungsuhrzeit, wahlen] }
  - login: uwb
