- name: two masters at once
  faults: [two-masters-at-once]
  finds: [warning machineconfigpool/master blocks]
  says: [allows 2 masters]
- name: a percentage that comes to all three
  objects:
    - kind: MachineConfigPool
      metadata: {name: master}
      spec: {maxUnavailable: 100%}
  finds: [warning machineconfigpool/master blocks]
  says: [allows 3 masters]
- name: half of three is rounded down, and the workers may go together
  upgrade_to: "4.16"
  objects:
    - kind: MachineConfigPool
      metadata: {name: master}
      spec: {maxUnavailable: 50%}
    - kind: MachineConfigPool
      metadata: {name: worker}
      spec: {maxUnavailable: 2}
