# kubeflap tail and its dashboard. Set the image and the pipeline, then:
#   kubectl create namespace kubeflap
#   kubectl -n kubeflap create secret generic kubeflap --from-literal=SLACK_WEBHOOK_URL=…
#   kubectl -n kubeflap apply -f deploy/kubernetes.yaml
#   kubectl -n kubeflap port-forward kubeflap-0 8484
apiVersion: v1
kind: ServiceAccount
metadata:
  # Bind your cloud identity to this account. kubeflap needs no access to the Kubernetes API.
  name: kubeflap
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubeflap
data:
  pipeline.yaml: |
    sources:
      - type: eks
        cluster: prod
        region: eu-west-1
    database: /data/kubeflap.db
    listen: 0.0.0.0:9464
    alerts:
      receivers:
        - type: slack
          url: { env: SLACK_WEBHOOK_URL }
---
apiVersion: v1
kind: Service
metadata:
  name: kubeflap
  labels: { app.kubernetes.io/name: kubeflap }
spec:
  clusterIP: None
  # The metrics matter most while a source is down.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: kubeflap }
  ports:
    - { name: metrics, port: 9464 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kubeflap
spec:
  # One process has to see all of a cluster's writes.
  replicas: 1
  # So that a pod that is not ready, because of a mistake in the pipeline, can still be replaced.
  podManagementPolicy: Parallel
  serviceName: kubeflap
  selector:
    matchLabels: { app.kubernetes.io/name: kubeflap }
  template:
    metadata:
      labels: { app.kubernetes.io/name: kubeflap }
    spec:
      serviceAccountName: kubeflap
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        # Otherwise each mount would make the hash key readable by the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: tail
          image: registry.example.com/kubeflap:0.1.0
          args: [tail, --pipeline, /etc/kubeflap/pipeline.yaml]
          env:
            - { name: NODE_OPTIONS, value: --max-old-space-size=1536 }
          envFrom:
            - secretRef: { name: kubeflap }
          ports:
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 100m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: pipeline, mountPath: /etc/kubeflap }
            - { name: tmp, mountPath: /tmp }
        - name: dashboard
          image: registry.example.com/kubeflap:0.1.0
          # On loopback, for port-forward. On a new volume it restarts once, until tail has made the database.
          args: [serve, --db, /data/kubeflap.db]
          resources:
            requests: { cpu: 10m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: pipeline, configMap: { name: kubeflap } }
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    # A block volume: SQLite's locks and journal do not work on NFS or SMB.
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
