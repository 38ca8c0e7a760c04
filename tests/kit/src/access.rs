//! Kubeconfig files for a control plane.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::ControlPlane;

impl ControlPlane {
    /// A kubeconfig for `admin`, who may do anything.
    pub fn kubeconfig(&self) -> PathBuf {
        self.write_kubeconfig(json!({"token": self.token}), "default")
    }

    /// A kubeconfig with a real token of a service account, which is created if it is missing.
    pub fn kubeconfig_for_service_account(&self, namespace: &str, name: &str) -> PathBuf {
        let accounts = format!("/api/v1/namespaces/{namespace}/serviceaccounts");
        let created = self.request("POST", &accounts, Some(&json!({"metadata": {"name": name}})));
        assert!(matches!(created.code, 201 | 409), "creating the service account: {}", created.text);
        let request = json!({"spec": {"expirationSeconds": 86_400}});
        let granted = self.request("POST", &format!("{accounts}/{name}/token"), Some(&request)).ok();
        self.write_kubeconfig(json!({"token": granted["status"]["token"]}), namespace)
    }

    fn write_kubeconfig(&self, user: Value, namespace: &str) -> PathBuf {
        let cluster = json!({"server": self.url(), "certificate-authority": self.certificate()});
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
        });
        let mut file =
            tempfile::Builder::new().prefix("kubeconfig-").tempfile_in(self.folder()).expect("a file");
        file.write_all(config.to_string().as_bytes()).expect("the kubeconfig is written");
        file.keep().expect("the kubeconfig is kept").1
    }
}
