import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Processor;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive's metastore on a loopback port, which Hive's own launcher cannot keep it to.
 *
 * <p>Prints the port, and then answers each line of its input with one: a statement for Hive to run; "calls", for the
 * methods that clients have called since last asked; or "without METHOD", to lack that one as other versions do.
 */
public class Metastore {
    @SuppressWarnings({"rawtypes", "unchecked"})
    public static void main(String[] arguments) throws Exception {
        // The server's threads would outlive a failure.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        PrintStream out = System.out;
        System.setOut(System.err);
        String folder = arguments[0];
        System.setProperty("derby.stream.error.file", folder + "/derby.log");
        System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        System.setProperty("datanucleus.schema.autoCreateAll", "true");
        System.setProperty("hive.metastore.schema.verification", "false");
        System.setProperty("hive.metastore.warehouse.dir", folder + "/hive");
        for (String name : new String[] {"exec.scratchdir", "exec.local.scratchdir", "downloaded.resources.dir"}) {
            System.setProperty("hive." + name, folder + "/" + name);
        }
        HiveConf conf = new HiveConf();
        conf.setBoolean("hive.stats.autogather", false);
        conf.setBoolean("hive.cbo.enable", false);

        Iface handler = HiveMetaStore.newRetryingHMSHandler("test", conf, false);
        Set<String> calls = new ConcurrentSkipListSet<>();
        Class<?>[] interfaces = {Iface.class};
        InvocationHandler noting = (self, method, values) -> {
            calls.add(method.getName());
            try {
                return method.invoke(handler, values);
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
        };
        Iface noted = (Iface) Proxy.newProxyInstance(Iface.class.getClassLoader(), interfaces, noting);
        Map methods = new ConcurrentHashMap();
        Processor<Iface> processor = new Processor<Iface>(noted, methods) {};
        Map all = Map.copyOf(methods);
        ServerSocket socket = new ServerSocket(0, 8, InetAddress.getByName("127.0.0.1"));
        TThreadPoolServer.Args server = new TThreadPoolServer.Args(new TServerSocket(socket)).processor(processor);
        new Thread(new TThreadPoolServer(server.minWorkerThreads(1))::serve).start();

        SessionState.start(conf);
        out.println(socket.getLocalPort());
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("calls")) {
                out.println(String.join(" ", calls));
                calls.clear();
            } else if (line.startsWith("without ")) {
                methods.putAll(all);
                out.println(methods.remove(line.substring("without ".length())) == null ? "no such method" : "ok");
            } else {
                String failure = new Driver(SessionState.get().getConf()).run(line).getErrorMessage();
                out.println(failure == null ? "ok" : failure.replace('\n', ' '));
            }
        }
        Runtime.getRuntime().halt(0);
    }
}
