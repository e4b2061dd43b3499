# Set `image`, then:
#   kubectl create secret generic @NAME@ --from-literal=ORDERS_TOKEN=…
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: "@NAME@"
spec:
  serviceName: "@NAME@"
  replicas: 1
  # An outage makes a replica unready, which must not keep the others from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: "@NAME@"
  template:
    metadata:
      labels:
        app: "@NAME@"
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      # Draining and saving take up to 27 seconds.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: gateway
          image: ghcr.io/OWNER/REPOSITORY:COMMIT
          # The data folder and the pipeline's relative paths lie here.
          workingDir: /data
          env:
            - name: ORDERS_LISTEN
              value: 0.0.0.0:8080
          envFrom:
            - secretRef:
                name: "@NAME@"
          ports:
            - name: http
              containerPort: 8080
            - name: monitor
              containerPort: 9090
          livenessProbe:
            httpGet:
              path: /healthz
              port: monitor
          readinessProbe:
            httpGet:
              path: /readyz
              port: monitor
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: data
              mountPath: /data
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
---
apiVersion: v1
kind: Service
metadata:
  name: "@NAME@"
spec:
  selector:
    app: "@NAME@"
  ports:
    - name: http
      port: 8080
      targetPort: http
