version: 1
title: A second tab of the last user does not stand in the way of the next
verifies: [init.other-user]
steps:
  - login: uwb
  - open-tab
  - fault: { resource: eroeffnungsuhrzeit, method: POST, effect: { status: 500 } }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - tab: 1
  - login: uwb2
  - expect: { shows: [ready] }
  - clear-faults
  - network: offline
  - network: online
  - wait: 1m
  - expect: { not-at-backend: [{ resource: eroeffnungsuhrzeit, user: uwb }] }
