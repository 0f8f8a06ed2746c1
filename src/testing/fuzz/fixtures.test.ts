import { testDamagedFixtures } from './checks';

testDamagedFixtures([0, 1]);
