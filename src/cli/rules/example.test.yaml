# A check needs a case that fails, and a look-alike with `finds: []`.

- name: a paused widget
  objects:
    - apiVersion: example.com/v1
      kind: Widget
      metadata: {name: blue, namespace: shop}
      spec: {paused: true}
  finds: [widget/shop/blue]

- name: a widget that was never paused
  objects:
    - apiVersion: example.com/v1
      kind: Widget
      metadata: {name: blue, namespace: shop}
      spec: {size: 3}
  finds: []
