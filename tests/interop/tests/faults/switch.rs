//! A relay in front of a server, which can be turned off.

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

pub struct Switch {
    pub address: String,
    pub is_on: watch::Sender<bool>,
}

impl Switch {
    /// `url` is the server's.
    pub async fn before(url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, is_on) = (listener.local_addr().unwrap().to_string(), watch::Sender::new(true));
        let (server, state) = (url.split_once("//").unwrap().1.to_owned(), is_on.subscribe());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, server.clone(), state.clone()));
            }
        });
        Self { address, is_on }
    }
}

async fn relay(mut client: TcpStream, server: String, mut is_on: watch::Receiver<bool>) {
    let copy = async {
        let mut server = TcpStream::connect(server).await?;
        server.set_nodelay(true).and(client.set_nodelay(true))?;
        tokio::io::copy_bidirectional(&mut client, &mut server).await
    };
    tokio::select! {
        biased;
        _ = is_on.wait_for(|is_on| !is_on) => {}
        _ = copy => {}
    }
}
