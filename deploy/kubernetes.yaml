# Build the Dockerfile, push it to your registry, and put its name in `image`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: booksum
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: booksum}
  template:
    metadata:
      labels: {app: booksum}
    spec:
      # Kubernetes would otherwise set BOOKSUM_PORT to the Service's address.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 135
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: booksum
          image: booksum:0.2.0
          ports:
            - {name: http, containerPort: 8000}
          envFrom:
            # BOOKSUM_API_KEYS and any other settings.
            - secretRef: {name: booksum, optional: true}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "3", memory: 6Gi}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Time for the Service to stop sending requests, before SIGTERM closes the port.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: booksum
spec:
  selector: {app: booksum}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: booksum
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: booksum}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
