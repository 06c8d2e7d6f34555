version: 1
title: A resend that meets a login or portal page stays dirty
verifies: [safe.clean-means-stored, safe.no-lost-write]
cases:
  - { name: session-expired, effect: expire-session }
  - { name: portal, effect: captive-portal }
steps:
  - include: ../_three-unsent.yaml
  - fault: { resource: urnenwahlvorbereitung, method: POST, effect: $effect }
  - network: online
  - wait: 1m
