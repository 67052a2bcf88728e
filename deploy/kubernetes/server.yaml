# Commander itself in the cluster, with SQLite on its volume. Apply pool.yaml first, and put in your own
# image, built from deploy/server.Containerfile. docs/guides/server/pools.md has the steps.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: commander
  namespace: commander
spec:
  replicas: 1 # there is never a second server
  serviceName: commander
  selector:
    matchLabels:
      app.kubernetes.io/name: commander
  template:
    metadata:
      labels:
        app.kubernetes.io/name: commander
    spec:
      serviceAccountName: commander
      enableServiceLinks: false # they would set COMMANDER_PORT
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: commander
          image: localhost/commander-server
          imagePullPolicy: IfNotPresent
          envFrom:
            # COMMANDER_PUBLIC_URL, DATABASE_URL and the others of docs/reference/configuration.md
            - secretRef: { name: commander, optional: true }
          ports:
            - { name: http, containerPort: 8642 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: commander
  namespace: commander
spec:
  selector:
    app.kubernetes.io/name: commander
  ports:
    - { name: http, port: 8642, targetPort: http }
