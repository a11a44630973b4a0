package dev.collectives.app.node;

import dev.collectives.app.console.ConsoleBeans;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.shell.core.autoconfigure.SpringShellAutoConfiguration;

/** A rank with Actuator on HTTP, which runs the jobs of a shell that attaches to it. */
@EnableAutoConfiguration(exclude = SpringShellAutoConfiguration.class)
@Import({ConsoleBeans.class, NodeJobs.class})
final class NodeApplication {}
