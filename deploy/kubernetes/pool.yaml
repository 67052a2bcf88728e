# What a Kubernetes pool needs: a namespace for its pods, and a service account that may make them.
# docs/guides/server/pools.md has the steps.
apiVersion: v1
kind: Namespace
metadata:
  name: commander
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: commander
  namespace: commander
---
apiVersion: v1
kind: Namespace
metadata:
  name: commander-agents
  labels:
    # Whoever may make pods could otherwise make a privileged one, and own its node.
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: commander
  namespace: commander-agents
rules:
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [create, list, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, list, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get] # a WebSocket begins with a GET
  - apiGroups: [""]
    resources: [events] # why a pod could not be made
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: commander
  namespace: commander-agents
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: commander
subjects:
  - kind: ServiceAccount
    name: commander
    namespace: commander
---
# Agents reach the cluster's DNS, and public addresses on the web's ports. Nothing reaches them: Commander
# comes in through the API server. A cluster enforces this only if its network plugin does.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: agents
  namespace: commander-agents
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
      ports:
        - { protocol: UDP, port: 53 }
        - { protocol: TCP, port: 53 }
    # Add a rule for a model gateway or a package mirror that has a private address.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
              - 0.0.0.0/8
              - 10.0.0.0/8
              - 100.64.0.0/10
              - 168.63.129.16/32 # Azure's platform address, which looks public
              - 169.254.0.0/16
              - 172.16.0.0/12
              - 192.0.0.0/24
              - 192.168.0.0/16
              - 198.18.0.0/15
              - 224.0.0.0/3
      ports:
        - { protocol: TCP, port: 80 }
        - { protocol: TCP, port: 443 }
