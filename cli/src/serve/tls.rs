//! TLS with a certificate that follows its files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use prometheus_client::metrics::counter::Counter;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::{ClientHello, ResolvesServerCert};
use tokio_rustls::rustls::sign::CertifiedKey;

use super::log;
use super::metrics::Metrics;

/// Contents are compared, since the kubelet swaps a link above the files and a watch on them would miss it.
const POLL: Duration = Duration::from_secs(1);

#[derive(Debug)]
struct Certificate(RwLock<Arc<CertifiedKey>>);

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(Arc::clone(&self.0.read().unwrap_or_else(PoisonError::into_inner)))
    }
}

struct Files {
    chain: PathBuf,
    key: PathBuf,
}

pub(super) fn acceptor(chain: &Path, key: &Path, metrics: &Metrics) -> anyhow::Result<TlsAcceptor> {
    let files = Files { chain: chain.to_owned(), key: key.to_owned() };
    let contents = files.read()?;
    let certificate = Arc::new(Certificate(RwLock::new(files.parse(&contents)?)));

    let (current, failures) = (Arc::clone(&certificate), metrics.failed_reloads.clone());
    let follow = move || files.follow(Some(contents), &current, &failures);
    std::thread::Builder::new().spawn(follow).context("cannot start following the certificate")?;

    let config = ServerConfig::builder_with_provider(Arc::new(provider()));
    let mut config =
        config.with_safe_default_protocol_versions()?.with_no_client_auth().with_cert_resolver(certificate);
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}

#[allow(
    deprecated,
    reason = "rustls prefers aws-lc for its post-quantum key exchange, but that is a large C build"
)]
fn provider() -> CryptoProvider {
    ring::default_provider()
}

impl Files {
    fn read(&self) -> anyhow::Result<[Vec<u8>; 2]> {
        let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        Ok([read(&self.chain)?, read(&self.key)?])
    }

    fn parse(&self, [chain, key]: &[Vec<u8>; 2]) -> anyhow::Result<Arc<CertifiedKey>> {
        let (chain_file, key_file) = (self.chain.display(), self.key.display());
        // The parser's own errors may quote a line, which could be one of the key.
        let chain: Vec<_> =
            CertificateDer::pem_slice_iter(chain).collect::<Result<_, _>>().unwrap_or_default();
        ensure!(!chain.is_empty(), "{chain_file}: expected PEM certificates");
        let key = PrivateKeyDer::from_pem_slice(key);
        let key = key.map_err(|_| anyhow!("{key_file}: expected an unencrypted PEM private key"))?;
        let pair = CertifiedKey::from_der(chain, key, &provider());
        pair.map(Arc::new)
            .with_context(|| format!("{key_file} is no usable key for the certificate in {chain_file}"))
    }

    fn follow(&self, mut seen: Option<[Vec<u8>; 2]>, certificate: &Certificate, failures: &Counter) {
        loop {
            std::thread::sleep(POLL);
            let contents = self.read();
            if contents.as_ref().ok() == seen.as_ref() {
                continue;
            }
            seen = contents.as_ref().ok().cloned();
            match contents.and_then(|contents| self.parse(&contents)) {
                Ok(new) => {
                    *certificate.0.write().unwrap_or_else(PoisonError::into_inner) = new;
                    log::note("reloaded the certificate");
                }
                Err(cause) => {
                    failures.inc();
                    log::note(&format!("keeping the old certificate: {cause:#}"));
                }
            }
        }
    }
}
