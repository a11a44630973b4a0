# Patches statefulset.yaml to mount a certificate, and to use it. See docs/security.md.
spec:
  template:
    spec:
      containers:
        - name: rank
          env:
            - name: SPRING_PROFILES_ACTIVE
              value: kubernetes,tls
          volumeMounts:
            # With a subPath, a renewed certificate would not reach the pod.
            - name: tls
              mountPath: /etc/collectives/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: collectives-tls
