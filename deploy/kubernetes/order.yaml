apiVersion: apps/v1
kind: Deployment
metadata:
  name: order
  labels: {app.kubernetes.io/component: service}
spec:
  # Limits are per process. If you change this, divide the pool and the permits below again.
  replicas: 2
  strategy:
    # An extra pod would bring a third share of connections and permits.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: order}
  template:
    metadata:
      labels: {app.kubernetes.io/name: order}
    spec:
      securityContext: {runAsUser: 10001, runAsGroup: 10001}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: order}
      containers:
        - name: main
          image: headroom-service:local
          command: [order]
          ports:
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 9080}
          env:
            - {name: ORDER_ADDR, value: ":8080"}
            - {name: ORDER_ADMIN_ADDR, value: ":9080"}
            - name: ORDER_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: headroom, key: admin-token}
            - name: DATABASE_PASSWORD
              valueFrom:
                secretKeyRef: {name: headroom, key: database-password}
            - name: ORDER_DATABASE_URL
              value: postgres://headroom:$(DATABASE_PASSWORD)@postgres:5432/headroom?sslmode=disable
            # A proxy that the image or the cluster names cannot reach the other services.
            - {name: HTTP_PROXY, value: ""}
            - {name: http_proxy, value: ""}
            - {name: ORDER_AUTH_URL, value: "http://auth:8081"}
            - {name: ORDER_PAYMENT_URL, value: "http://payment:8083"}
            - {name: ORDER_INVENTORY_URL, value: "http://inventory:8084"}
            - {name: ORDER_SHIPPING_URL, value: "http://shipping:8085"}
            - {name: ORDER_LOYALTY_URL, value: "http://loyalty:8086"}
            # Each replica's half of 32 connections, 8 of them idle, and of 40 payment permits.
            - {name: ORDER_POOL_SIZE, value: "16"}
            - {name: ORDER_POOL_MIN_IDLE, value: "4"}
            - {name: ORDER_PAYMENT_PERMITS, value: "20"}
            - {name: GOMEMLIMIT, value: 256MiB}
          resources:
            requests: {cpu: 200m, memory: 304Mi}
            limits: {cpu: "1", memory: 304Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: order
spec:
  selector: {app.kubernetes.io/name: order}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# Headless, so that the name resolves to every replica: each has its own settings and metrics.
apiVersion: v1
kind: Service
metadata:
  name: order-admin
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: order}
  ports:
    - {name: admin, port: 9080, targetPort: admin}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: order
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: order}
