# Grows the demo snapshot to $hosts hosts, to go with $listed, a snapshot of what inventory.awk prints.
# Of every $period nodes, the first three are copies of the demo's three faulty ones.

# `pods` has the node's pod of each namespace.
def node(facts; $name):
  facts | {
    host: (.hosts[] | select(.name == $name)),
    node: .cluster.objects.nodes.objects[""][$name],
    pods: (.cluster.objects.pods.objects | map_values(.[] | select(.node == $name)))
  };

def mended($sound):
  .node.name as $name
  | .node.labels["projectcalico.org/ds-ready"] = "true"
  | .host.calico = $sound.host.calico
  | .pods["kube-system"] = ($sound.pods["kube-system"] | .node = $name);

def replace($old; $new): split($old) | join($new);

# Takes the JSON text of one of the demo's nodes.
def numbered($number):
  ("000\($number)"[-4:]) as $digits
  | reduce (1, 2, 3) as $old (.;
      replace("node\($old).e"; "node\($digits).e")
      | replace("192.0.2.2\($old)"; "10.0.\($number / 250 | floor).\($number % 250 + 1)"))
  | replace("NODE3.E"; "NODE\($digits).E")
  | fromjson
  | .pods[].name += $digits;

def by_name(object): map(object | values | {key: .name, value: .}) | from_entries;

[node(.facts; "node\(1, 2, 3).example.com")] as $faulty
| ($faulty + [$faulty[0] | mended($faulty[1])] | map(tojson)) as $kinds
| ([node(.facts; "master1.example.com")]
   + [range($hosts - 2) as $number | $kinds[[$number % $period, 3] | min] | numbered($number)]) as $nodes
| .facts |= (
    .sources.hosts.read = "\($hosts) of \($hosts) read"
    | .inventory = $listed[0].facts.inventory
    | .hosts |= ($nodes | map(.host)) + map(select(.node_name == null))
    | .cluster.objects.nodes.objects[""] = ($nodes | by_name(.node))
    | .cluster.objects.pods.objects |= with_entries(
        .key as $namespace | .value = ($nodes | by_name(.pods[$namespace])))
  )
