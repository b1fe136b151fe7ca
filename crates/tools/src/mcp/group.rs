//! The process group of a server, which ends with us even when we are killed outright.

pub(super) use platform::Group;

#[cfg(unix)]
mod platform {
    use std::{ffi::OsStr, process::Stdio};

    use nix::{
        sys::signal::{Signal, killpg},
        unistd::Pid,
    };
    use tokio::process::{Child, Command};

    /// Nothing is ever written to the warden's input, so `read` returns when we are gone. A server
    /// has seen its own input close by then, and gets a second to act on that.
    const WARDEN: &str =
        "trap '' TERM; read -r _; sleep 1; kill -s TERM 0; sleep 1; kill -s KILL 0";

    /// Launchers such as `npx` leave the real server a grandchild, so signals go to a whole group.
    pub(in crate::mcp) struct Group {
        /// Leads the group, which also keeps the group's id from being reused. Absent on a system
        /// with no shell, where the server itself leads.
        warden: Option<Child>,
        id: Option<u32>,
    }

    impl Group {
        pub(in crate::mcp) fn spawn(command: &mut Command) -> std::io::Result<(Self, Child)> {
            let warden = Command::new("/bin/sh")
                .args(["-c", WARDEN])
                .env_clear()
                .env("PATH", std::env::var_os("PATH").as_deref().unwrap_or(OsStr::new("/bin")))
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()
                .ok();
            let mut group = Self { id: warden.as_ref().and_then(Child::id), warden };
            let child = command.process_group(group.id.unwrap_or(0).cast_signed()).spawn()?;
            group.id = group.id.or(child.id());
            Ok((group, child))
        }

        pub(in crate::mcp) fn terminate(&self) {
            self.signal(Signal::SIGTERM);
        }

        pub(in crate::mcp) async fn kill(mut self) {
            let warden = self.warden.take();
            drop(self);
            if let Some(mut warden) = warden {
                warden.wait().await.ok();
            }
        }

        fn signal(&self, signal: Signal) {
            if let Some(id) = self.id {
                // This fails only when the group is already empty.
                killpg(Pid::from_raw(id.cast_signed()), signal).ok();
            }
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            self.signal(Signal::SIGKILL);
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use tokio::process::{Child, Command};

    /// Without process groups, a server's own children must end when their input closes.
    pub(in crate::mcp) struct Group;

    impl Group {
        pub(in crate::mcp) fn spawn(command: &mut Command) -> std::io::Result<(Self, Child)> {
            Ok((Self, command.spawn()?))
        }

        pub(in crate::mcp) fn terminate(&self) {}

        pub(in crate::mcp) async fn kill(self) {}
    }
}
