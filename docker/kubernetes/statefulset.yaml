apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: collectives
spec:
  serviceName: collectives
  # Pods beyond COLLECTIVES_CLUSTER_SIZE are spares.
  replicas: 4
  # No pod is ready until all have come, so none may wait for the one before it.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: collectives
  template:
    metadata:
      labels:
        app.kubernetes.io/name: collectives
    spec:
      automountServiceAccountToken: false
      # They would be variables that start with COLLECTIVES_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rank
          image: collectives
          imagePullPolicy: IfNotPresent
          env:
            - name: SPRING_PROFILES_ACTIVE
              value: kubernetes
            - name: COLLECTIVES_CLUSTER_SIZE
              value: "4"
            - name: COLLECTIVES_CLUSTER_SECRET
              valueFrom:
                secretKeyRef:
                  name: collectives
                  key: secret
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /actuator/health/liveness
              port: http
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet:
              path: /actuator/health/liveness
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /actuator/health/readiness
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          # No CPU limit: a rank that is throttled holds up all the others.
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # UCX's libraries are unpacked there.
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
