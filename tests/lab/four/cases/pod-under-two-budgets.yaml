- name: an empty selector takes in the pods of another budget
  upgrade_to: "4.16"
  objects:
    - &web
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web, namespace: shop}
      spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
      status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}
    - &all
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: all, namespace: shop}
      spec: {maxUnavailable: 1, selector: {}}
      status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}
  finds: [critical poddisruptionbudget/shop/web blocks]
- name: with no drain ahead, it is only a note
  objects:
    - *web
    - *all
  finds: [info poddisruptionbudget/shop/web]
- name: the budgets select different pods
  upgrade_to: "4.16"
  objects:
    - *web
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db, namespace: shop}
      spec: {maxUnavailable: 1, selector: {matchLabels: {app: db}}}
      status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}
