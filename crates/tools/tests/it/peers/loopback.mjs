// Preloaded into the official HTTP server, which would listen on every interface and print no port.

import { Server } from "node:net";

const { listen } = Server.prototype;
Server.prototype.listen = function (port, ready) {
  this.once("listening", () => console.log(this.address().port));
  return listen.call(this, Number(port), "127.0.0.1", ready);
};
