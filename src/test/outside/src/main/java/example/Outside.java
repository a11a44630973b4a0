package example;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import java.util.Arrays;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class Outside {
    public static void main(String[] args) {
        SpringApplication.run(Outside.class, args).close();
    }

    @Bean
    ApplicationRunner sum(CollectiveTemplate collectives) {
        return _ -> {
            double[] values = {1, collectives.rank() + 1};
            collectives.allReduce(values, ReduceOp.SUM);
            System.out.println("sum " + Arrays.toString(values));
        };
    }
}
