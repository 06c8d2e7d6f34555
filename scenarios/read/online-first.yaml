version: 1
title: ONLINE_FIRST gives the newest data, and keeps it for an outage
verifies: [online-first.fresh, online-first.fallback]
cases:
  - { name: awerte, resource: awerte }
  - { name: konfiguration, resource: konfiguration }
  - { name: ungueltigews, resource: ungueltigews }
  - { name: wahlvorstand, resource: wahlvorstand }
steps:
  - login: uwb
  - read: { resource: $resource, level: request }
  - change-backend: $resource
  - read: { resource: $resource, level: request }
  - network: offline
  - read: { resource: $resource, level: request }
  - network: online
  - change-backend: $resource
  - read: { resource: $resource, level: request }
