version: 1
title: A resend that gets no answer blocks neither the others nor a new save
verifies: [safe.no-hang, safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: eroeffnungsuhrzeit, method: POST, effect: hang }
  - network: { to: online, wait: false }
  - wait-for: { resource: eroeffnungsuhrzeit, method: POST }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - wait: 5m
