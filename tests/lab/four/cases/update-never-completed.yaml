- name: a new target was chosen during an update
  faults: [updating]
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        history:
          - {state: Partial, version: 4.16.2, startedTime: "2024-05-01T12:00:00Z"}
          - {state: Partial, version: 4.15.12, startedTime: "2024-05-01T11:30:00Z", completionTime: "2024-05-01T12:00:00Z"}
          - {state: Completed, version: 4.15.9, startedTime: "2024-04-01T09:00:00Z"}
  finds: [warning clusterversion/version]
  says: [the update to 4.15.12 never completed]
- name: a later update has completed since
  faults: [updating]
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        history:
          - {state: Partial, version: 4.16.2, startedTime: "2024-05-01T12:00:00Z"}
          - {state: Completed, version: 4.15.9, startedTime: "2024-04-01T09:00:00Z"}
          - {state: Partial, version: 4.15.8, startedTime: "2024-04-01T08:00:00Z", completionTime: "2024-04-01T09:00:00Z"}
